"""A real Slurm cluster of one node, on loopback."""

import os
import socket
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from engine_support import run, running, wait_until

_CONFIG = """\
ClusterName=local
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
MessageTimeout=60
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
"""


@contextmanager
def slurm_cluster():
    """Yields the environment in which Slurm's commands reach this cluster."""
    with ExitStack() as stack:
        # munged insists that everyone can enter its socket's folder, and pytest's is private.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)
        config, log, key = folder / "slurm.conf", folder / "log", folder / "munge.key"
        config.write_text(_CONFIG.format(host=socket.gethostname().split(".")[0], folder=folder))
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        environment = os.environ | {"SLURM_CONF": str(config)}

        def start(*command):
            return stack.enter_context(running(*command, log=log, env=environment))

        def is_idle():
            return run("sinfo", "-h", "-o", "%t", env=environment, fails=None).strip() == "idle"

        run("mungekey", "--create", "--keyfile", key)
        munge = start(
            *("munged", "--foreground", "--key-file", key, "--socket", folder / "munge.socket"),
            *("--pid-file", folder / "munge.pid", "--seed-file", folder / "munge.seed"),
        )
        wait_until((folder / "munge.socket").exists, munge, log)
        start("slurmctld", "-D")
        wait_until(is_idle, start("slurmd", "-D"), log)
        yield environment
