"""toil-cwl-runner without its log listener, which looks up a route to an outside address."""

import sys

import toil.common
from toil.cwl.cwltoil import main

logger = toil.common.RealtimeLogger
toil.common.RealtimeLogger = lambda batch_system, level: logger(batch_system, level=None)
sys.exit(main())
