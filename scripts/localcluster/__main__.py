"""Runs a command beside a throw-away PostgreSQL, whose superuser's URL is in FRESHET_TEST_POSTGRES."""

import os
import subprocess
import sys

from .postgres import Postgres

with Postgres(durable=False) as server:
    sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"FRESHET_TEST_POSTGRES": server.url()}))
