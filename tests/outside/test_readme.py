"""The README's two jobs, as it prints them."""

import os
import signal
import subprocess


def test_both_jobs_run_as_written(binary, root, shell_blocks, tmp_path):
    jobs = ("tutelage poor-agent", "tutelage trainer")
    script = "".join(b for b in shell_blocks("README.md") if any(job in b for job in jobs))
    (tmp_path / "data").symlink_to(root / "data")
    (tmp_path / "tutelage").symlink_to(binary)
    environment = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    with (tmp_path / "output").open("w") as output:
        shell = subprocess.Popen(
            ["bash", "-ec", f"trap 'kill $(jobs -p); wait' EXIT\n{script}"],
            cwd=tmp_path,
            env=environment,
            stdout=output,
            start_new_session=True,
        )
        try:
            assert shell.wait(timeout=120) == 0
        finally:
            if shell.poll() is None:
                os.killpg(shell.pid, signal.SIGKILL)
    text = (tmp_path / "output").read_text()
    assert "Estimated AUC" in text and "agrees with its teacher" in text
    assert text.count("A decision tree") + text.count("A scorecard") == 2
