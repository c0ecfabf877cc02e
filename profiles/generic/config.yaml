executor: cluster-generic
jobs: 100
retries: 2  # each with twice the memory and time
latency-wait: 30

# The command gets the job's script as its last argument, and prints the job's id.
# SGE. Two names are your site's: that of the parallel environment (here smp), and that of resident
# memory for each slot (here h_rss, elsewhere m_mem_free or mem_free). Do not use h_vmem: it limits
# virtual memory, of which a job maps several times what it uses.
cluster-generic-submit-cmd: >-
  qsub -terse -cwd -V -j y -o logs -pe smp {threads}
  -l h_rss=$(({resources.mem_mb} / {threads}))M -l h_rt=$(({resources.runtime} * 60))
cluster-generic-cancel-cmd: qdel
# It gets the job's id. Without it, a job that the scheduler kills would be awaited for ever.
# Where the accounts have no record of a job that has ended, its outputs decide.
cluster-generic-status-cmd: >-
  sh -c 'queue=$(qstat) || exec echo running;
  echo "$queue" | grep -q "^ *$0 " && exec echo running;
  qacct -j "$0" 2>/dev/null | grep -Eq "^(failed|exit_status) +[1-9]" && exec echo failed;
  echo success'

# PBS Pro and OpenPBS:
# cluster-generic-submit-cmd: >-
#   qsub -V -j oe -o logs -l select=1:ncpus={threads}:mem={resources.mem_mb}mb
#   -l walltime=$(({resources.runtime} * 60))
# cluster-generic-status-cmd: >-
#   sh -c 'job=$(qstat -xf "$0") || exec echo running;
#   echo "$job" | grep -q "job_state = F" || exec echo running;
#   echo "$job" | grep -q "Exit_status = 0$" && exec echo success;
#   echo failed'
