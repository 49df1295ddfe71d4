"""The `tutelage` command, which here also takes the model files of other libraries."""

import os
import signal
import sys
import sysconfig

from . import _native


def main() -> None:
    """Runs the command line, and ends the process with its exit code."""
    # Python would only note Ctrl-C, and act on it once the command had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Standard output holds the results, so whatever another library prints goes beside them.
    sys.stdout = sys.stderr
    # The demo starts its servers by running the command again.
    program = sys.argv[0]
    if program.endswith(".py"):
        program = os.path.join(sysconfig.get_path("scripts"), "tutelage")
    code = _native.main(os.path.abspath(program), sys.argv[1:])
    sys.stderr.flush()
    # A server's threads may still be inside a model, which a normal exit would wait for.
    os._exit(code)


if __name__ == "__main__":
    main()
