import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import weka.classifiers.trees.J48;
import weka.core.Instances;

/**
 * For each triple of TRAIN.arff TEST.arff ANSWERS, fits J48 at its defaults, writes its
 * predictions, and prints its leaves and its fastest fit. The first argument is how many seconds
 * to go on refitting for, which lets the JVM warm up.
 */
public class TimeJ48 {
    public static void main(String[] arguments) throws Exception {
        for (int at = 1; at < arguments.length; at += 3) {
            Instances train = read(arguments[at]);
            Instances test = read(arguments[at + 1]);
            J48 tree;
            double fastest = Double.MAX_VALUE;
            double spent = 0;
            do {
                long began = System.nanoTime();
                tree = new J48();
                tree.buildClassifier(train);
                double seconds = (System.nanoTime() - began) / 1e9;
                fastest = Math.min(fastest, seconds);
                spent += seconds;
            } while (spent < Double.parseDouble(arguments[0]));
            List<String> answers = new ArrayList<>();
            for (int row = 0; row < test.numInstances(); row++) {
                int answer = (int) tree.classifyInstance(test.instance(row));
                answers.add(train.classAttribute().value(answer));
            }
            Files.write(Path.of(arguments[at + 2]), answers);
            System.out.println((int) tree.measureNumLeaves() + " " + fastest);
        }
    }

    private static Instances read(String path) throws Exception {
        Instances rows = new Instances(Files.newBufferedReader(Path.of(path)));
        rows.setClassIndex(rows.numAttributes() - 1);
        return rows;
    }
}
