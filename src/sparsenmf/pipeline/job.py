"""What every job does around its work: keep a log, and fail in plain words."""

import gc
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sparsenmf.errors import InputError
from sparsenmf.pipeline.output_folder import require_whole
from sparsenmf.progress import told_to

ERROR_MARK = "sparsenmf: "
STAGES_VARIABLE = "SPARSENMF_STAGES"  # a file in which jobs tell our own command their stages
OBJECTS_A_COLLECTION = 200_000
USERS_TO_MEND = (InputError, OSError, MemoryError)
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def plain_words(error: BaseException) -> str:
    """Return the message for an error that is the user's to mend."""
    if isinstance(error, MemoryError):
        return "The memory ran out. Use fewer features, `dtype: float32` or a larger machine."
    if isinstance(error, OSError):
        return (
            f"{error.filename or 'A file'}: {error.strerror or error}. Free some space or correct "
            "the permissions, then run the same command again: finished results are kept."
        )
    return str(error)


def marked(message: str) -> str:
    """Mark a message's lines in a job's log, so that the end of the run repeats them."""
    return "".join(f"{ERROR_MARK}{line}\n" for line in message.splitlines())


def marked_lines(text: str) -> str:
    """Return what jobs marked for the user, from their output or their logs."""
    lines = (line for line in text.splitlines() if line.startswith(ERROR_MARK))
    return "\n".join(line.removeprefix(ERROR_MARK) for line in lines)


def _tell_the_command(stage: str) -> None:
    if path := os.environ.get(STAGES_VARIABLE):
        with suppress(OSError), Path(path).open("a", encoding="utf-8") as file:
            file.write(f"{stage}\n")


def _fail(log_path: Path, message: str) -> None:
    sys.stderr.write(marked(message))
    with suppress(OSError), log_path.open("a", encoding="utf-8") as file:
        file.write(marked(message))
    sys.exit(1)


@contextmanager
def running(snakemake: Any) -> Iterator[logging.Logger]:
    """Run a job's work with a log, and end a failure with a message that says whose it is."""
    from threadpoolctl import threadpool_limits  # Snakemake's own environment may lack it

    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))  # for libraries not yet loaded
    gc.freeze()  # the libraries' objects stay, so collections need not visit them
    gc.set_threshold(OBJECTS_A_COLLECTION)
    log_path = Path(snakemake.log[0])
    log = logging.getLogger("sparsenmf")
    logging.raiseExceptions = False
    try:
        logging.basicConfig(
            filename=log_path, filemode="w", encoding="utf-8", format="%(asctime)s %(message)s"
        )
        logging.captureWarnings(True)
        log.setLevel(logging.INFO)
        require_whole(map(str, snakemake.input))
        with threadpool_limits(1), told_to(_tell_the_command):
            yield log
        gc.freeze()  # nor need the last one, at the exit
    except USERS_TO_MEND as error:
        log.exception("failed")
        _fail(log_path, plain_words(error))
    except Exception as error:
        log.exception("failed")
        _fail(
            log_path,
            f"{type(error).__name__}: {error}\nThis is a fault in sparsenmf, not in your input. "
            f"Please report it, with {log_path.absolute()}.",
        )
