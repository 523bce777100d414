#!/usr/bin/env python3
"""`probe PORT PATH` succeeds if that page of this container answers 200. The image has no curl."""

import sys
from http.client import HTTPConnection

port, path = sys.argv[1:]
connection = HTTPConnection("127.0.0.1", int(port), timeout=5)
try:
    connection.request("GET", path)
    status = connection.getresponse().status
except OSError as error:
    sys.exit(f"{path}: {error}")
if status != 200:
    sys.exit(f"{path}: status {status}")
