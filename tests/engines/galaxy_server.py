"""A real Galaxy on loopback. It loads the wrappers as docs/galaxy.md says."""

import json
import os
import secrets
import socket
import sqlite3
from contextlib import closing, contextmanager
from urllib.request import Request, urlopen

import yaml
from engine_support import GALAXY_BIN, PRESERVED, executables_only, running, wait_until

from wrappers.files import ROOT

HOST, PORT = "127.0.0.1", 8089
URL = f"http://{HOST}:{PORT}"
_USER = "planemo@galaxyproject.org"  # the account that planemo tests with
_SQLITE = "isolation_level=IMMEDIATE&timeout=120"
_FILES = {
    "tool_conf.xml": '<toolbox><tool file="data_source/upload.xml"/></toolbox>',
    "tool_sheds_conf.xml": "<tool_sheds/>",
    "tool_data_table_conf.xml": "<tables/>",  # it stops the download of a genome list
}


def _settings(folder, key):
    job_environment = {
        "PATH": f"{executables_only(folder / 'bin')}:$PATH",
        **{name: os.environ[name] for name in PRESERVED},
    }
    local = {
        "runner": "local",
        "env": [{"name": n, "value": v} for n, v in job_environment.items()],
    }
    return {
        "data_dir": f"{folder}/data",
        "managed_config_dir": f"{folder}/data/config",
        "tool_config_file": [f"{folder}/tool_conf.xml", f"{ROOT}/galaxy/tool_conf.xml"],
        "tool_sheds_config_file": f"{folder}/tool_sheds_conf.xml",
        "tool_data_table_config_path": f"{folder}/tool_data_table_conf.xml",
        "bootstrap_admin_api_key": key,
        "admin_users": _USER,
        "galaxy_infrastructure_url": URL,
        "conda_auto_init": False,
        "conda_auto_install": False,
        "dependency_resolvers": [],
        "enable_mulled_containers": False,
        "involucro_auto_init": False,
        "tool_training_recommendations": False,
        "gtn_database_refresh_interval": 0,
        "log_level": "INFO",
        "enable_old_display_applications": False,
        "database_connection": f"sqlite:///{folder}/galaxy.sqlite?{_SQLITE}",
        "amqp_internal_connection": f"sqlalchemy+sqlite:///{folder}/broker.sqlite?{_SQLITE}",
        # Without Celery, each upload and each job spends seconds on importing Galaxy.
        "enable_celery_tasks": True,
        "metadata_strategy": "directory_celery",
        "calculate_dataset_hash": "never",
        "celery_conf": {"result_backend": f"db+sqlite:///{folder}/results.sqlite?{_SQLITE}"},
        "job_config": {
            "runners": {
                "local": {"load": "galaxy.jobs.runners.local:LocalJobRunner", "workers": 4}
            },
            "execution": {"default": "local", "environments": {"local": local}},
        },
    }


def _is_listening():
    with socket.socket() as probe:
        return probe.connect_ex((HOST, PORT)) == 0


def _user_key(admin_key):
    """One key for all runs of planemo, since each key that it makes revokes the last."""

    def post(path, **fields):
        headers = {"x-api-key": admin_key, "Content-Type": "application/json"}
        with urlopen(Request(f"{URL}/api/{path}", json.dumps(fields).encode(), headers)) as reply:
            return json.load(reply)

    user = post("users", username="planemo", email=_USER, password=secrets.token_hex(16))
    return post(f"users/{user['id']}/api_key")


@contextmanager
def galaxy_server(folder):
    """Yields the options with which planemo uses this server."""
    key, config, log = secrets.token_hex(16), folder / "galaxy.yml", folder / "galaxy.log"
    for name, text in _FILES.items():
        (folder / name).write_text(text)
    config.write_text(yaml.safe_dump({"galaxy": _settings(folder, key)}))
    for name in ("galaxy", "broker", "results"):
        with closing(sqlite3.connect(folder / f"{name}.sqlite")) as database:
            database.execute("pragma journal_mode=wal")  # so that readers never block the writer
    environment = {"PATH": f"{GALAXY_BIN}:{os.defpath}", "GALAXY_CONFIG_FILE": str(config)}
    options = {"log": log, "cwd": folder, "env": os.environ | environment}
    web = (GALAXY_BIN / "galaxy-web", "-c", config, "-b", f"{HOST}:{PORT}")
    worker = (
        *(GALAXY_BIN / "celery", "--app", "galaxy.celery", "worker", "--pool", "threads"),
        *("--concurrency", 2, "--loglevel", "INFO", "--queues", "galaxy.internal,galaxy.external"),
        *("--without-gossip", "--without-mingle", "--without-heartbeat"),
    )
    with running(*web, **options) as server:
        wait_until(_is_listening, server, log)  # by then it has made the database
        with running(*worker, **options) as celery:
            wait_until(lambda: " ready." in log.read_text(), celery, log)
            yield (
                *("--engine", "external_galaxy", "--galaxy_url", URL, "--no_shed_install"),
                *("--galaxy_admin_key", key, "--galaxy_user_key", _user_key(key)),
                *("--test_timeout", 300),
            )
