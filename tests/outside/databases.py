"""SQLite and a PostgreSQL of the tests' own, behind one way of running a query on some rows."""

import contextlib
import csv
import glob
import io
import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path


def definition(rows, types):
    quoted = ('"' + name.replace('"', '""') + '" ' + types.get(name, "text") for name in rows[0])
    return f"CREATE TEMP TABLE data ({', '.join(quoted)});"


def sqlite(query, rows, types):
    """The rows of a view of `query`, as dictionaries."""
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        database.execute(definition(rows, types))
        insert = f"INSERT INTO data VALUES ({', '.join('?' * len(rows[0]))})"
        database.executemany(insert, [[*row.values()] for row in rows])
        database.execute(f"CREATE TEMP VIEW answers AS {query}")
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute("SELECT * FROM answers")]


def program(name):
    found = shutil.which(name) or max(glob.glob(f"/usr/lib/postgresql/*/bin/{name}"), default=None)
    assert found, f"{name} is missing: install PostgreSQL"
    return found


@contextlib.contextmanager
def postgres():
    """Starts a server on a socket in a folder of its own, and gives a function like `sqlite`."""
    with tempfile.TemporaryDirectory() as folder:
        # PostgreSQL refuses to run as root.
        user = "nobody" if os.getuid() == 0 else None
        if user:
            shutil.chown(folder, user)

        def admin(name, *arguments):
            command = [program(name), "-D", Path(folder) / "data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        def run(query, rows, types):
            cells = io.StringIO()
            csv.writer(cells, lineterminator="\n").writerows(row.values() for row in rows)
            script = (
                f"{definition(rows, types)}\nCOPY data FROM STDIN (FORMAT csv);\n"
                f"{cells.getvalue()}\\.\n"
                # The answers must not follow the connection's settings.
                "SET TIME ZONE 'Pacific/Auckland'; SET DateStyle = German; SET jit = off;\n"
                f"CREATE TEMP VIEW answers AS {query}\nSELECT json_agg(answers) FROM answers;"
            )
            command = [program("psql"), "-XAtq", "-v", "ON_ERROR_STOP=1", "-h", folder, "-U", "t"]
            environment = {"PGCLIENTENCODING": "UTF8", "PGDATABASE": "postgres"}
            ended = subprocess.run(
                command, input=script.encode(), capture_output=True, env=environment, check=False
            )
            assert ended.returncode == 0, ended.stderr.decode()[:2000]
            return json.loads(ended.stdout)

        admin("initdb", "--no-sync", "--auth=trust", "--encoding=UTF8", "--locale=C", "-U", "t")
        options = f"-c listen_addresses='' -c fsync=off -k {folder}"
        admin("pg_ctl", "start", "--wait", "--log", Path(folder) / "log", "--options", options)
        try:
            yield run
        finally:
            admin("pg_ctl", "stop", "--wait", "--mode=immediate")
