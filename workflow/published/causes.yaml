# What was found about the scorecard's differences. A note shows only where its item differs, or holds in part.
floor:
  items: ["table1: dur: zeros_W"]
  note: >-
    Every ten iterations we raise tiny entries to machine epsilon, which lets some grow back.
    Without that floor, five runs average 0.16. Brunet et al.'s own code has it, so we keep it.
floor_in_part:
  items: ["table2: dur: zeros_W"]
  note: >-
    The floor at machine epsilon explains part: without it, five runs average 1.60. Brunet et al.'s
    own code has it, so we keep it. For the rest, cause not found: scaling W's columns and running
    5000 iterations were both ruled out.
local_optima:
  items: ["table1: snmf_l 1: zeros_W", "table1: snmf_l 1: purity", "table1: snmf_l 1: entropy"]
  note: >-
    Runs end at one of three optima. Four runs at 43.43% zeros and one at 53.87% give the published
    zeros and purity exactly, so the paper had an uncommon draw of the same optima.
underflow:
  items: ["table3: pgd 0.4: zeros_W"]
  note: >-
    This cell counts exact zeros, which W's multiplicative step reaches only by underflow, so it grows
    with the iterations. Run for the paper's 662, ours has 0.21. Counting the values below 1e-8, as the
    paper does for NMF/DUR alone, would give about 2.
pgd_convergence:
  items: ["table3: pgd 0.4: zeros_H", "table3: pgd 0.4: iterations"]
  note: >-
    The cause was not found, but it is unlikely to be in our code. A separate implementation that follows
    Hoyer's package step by step was run 80 times, with and without its rescaling, from half-normal and
    from uniform starts. Every run gave our 22.81% zeros in H, in 110 to 360 iterations. That
    implementation is not in this repository, and Hoyer's own Matlab code was not run.
pgd_iterations:
  items: ["claim: snmf_r needs fewer iterations than pgd"]
  note: >-
    Our SNMF/PGD stops far sooner than the paper's, while our SNMF/R takes about as many. We did not find
    why. A separate implementation that follows Hoyer's package stops as soon, in 110 to 360 iterations.
strong_penalty:
  items: ["claim: snmf_r clusters better than dur"]
  note: >-
    A large β moves a few samples into the wrong cluster. The paper's own tables fail in those
    cases as well.
fixed_sparseness:
  items: ["claim: sparsity costs error"]
  note: >-
    SNMF/PGD fixes the sparseness of H, so an s_H below the data's own is a constraint too, and the
    error falls until s_H reaches it.
small_lead:
  items: ["claim: snmf_r's consensus is finer than dur's"]
  note: SNMF/R's lead at the highest rank is too small for this number of runs to show.
