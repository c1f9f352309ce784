"""`python -m croptwin.api.openapi_file` writes openapi.yaml into the current folder."""

import json
from pathlib import Path

import yaml

from croptwin.api.app import ROUTES
from croptwin.api.openapi import openapi_document


def openapi_yaml() -> str:
    plain = json.loads(json.dumps(openapi_document(ROUTES.values())))  # no tuples, and no aliases of shared parts
    heading = "# Made by `python -m croptwin.api.openapi_file`. Change the code, not this file.\n"
    return heading + yaml.safe_dump(plain, sort_keys=False, allow_unicode=True, width=120)


if __name__ == "__main__":
    Path("openapi.yaml").write_text(openapi_yaml(), encoding="utf-8")
