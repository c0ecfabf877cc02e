import os
import sys
from pathlib import Path

from snakemake.logging import logger

# A checkout plans with its own package, even where that is not installed.
ROOT = Path(str(workflow.current_basedir)).resolve().parents[1]
if (ROOT / "src").is_dir():
    sys.path.insert(0, str(ROOT / "src"))

from sparsenmf.pipeline import events, hosting
from sparsenmf.pipeline.code_digest import CORE, PACKAGE, PRESENTING, code_digest
from sparsenmf.pipeline.output_folder import Results, witness_path
from sparsenmf.pipeline.user_files import UserFiles

# For envs/environment.post-deploy.sh, which Snakemake copies away from its folder.
os.environ.update(SPARSENMF_ROOT=str(ROOT), SPARSENMF_PARENT=str(PACKAGE.parent))
sys.executable = hosting.shell_safe_interpreter()

ENVIRONMENT = str(ROOT / "envs" / "environment.yaml")
IS_HOSTED = Path(str(workflow.main_snakefile)).resolve() != ROOT / "Snakefile"
PREFIXER = workflow.modifier.path_modifier

with hosting.refusing_bad_input():
    settings = hosting.settings_from(config, workflow.config_settings, ROOT, IS_HOSTED)
targets = []  # those of `all`, to which the papers and the data sets add theirs

results = Results(Path(PREFIXER.replace_prefix("results/", "output")))
recorder = events.Recorder(results)
findings = events.Closing(
    lambda: (path for job in workflow.dag.jobs for path in job.output), lambda: workflow.dryrun
)
logger.addHandler(hosting.Guard(results, workflow, ROOT / "workflow" / "rules"))
if IS_HOSTED:
    logger.addHandler(hosting.Keeper(results, lambda: workflow.dryrun))
else:
    logger.addHandler(findings)


def is_made(path):
    """Whether some rule makes a path, or a host workflow moves it out of our sight."""
    is_moved = PREFIXER.replace_prefix(path, "input") != path
    return is_moved or any(rule.is_producer(path) for rule in workflow.rules)


user_files = UserFiles(is_made, hosting.storage_prefix(workflow.storage_settings), ancient, local)


def code(script, files):
    """A param that changes with a script, and with those files of the package that it runs."""
    return lambda wildcards: code_digest(ROOT / "scripts" / f"{script}.py", files)


def shown(path, caption, category, item=None):
    """An output that `snakemake --report` shows with its caption."""
    labels = {"item": item or Path(path).stem}
    return report(path, f"../../report/{caption}.rst", category, labels=labels)
