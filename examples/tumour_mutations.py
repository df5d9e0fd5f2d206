"""How many more genes will be found mutated, and how many twice? By default, in a simulated MAF."""

import argparse

import arviz as az
import pandas as pd

import pymc_gibbsfa as gfa

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("maf", nargs="?")
parser.add_argument("--patients", type=int, help="a MAF omits those without a mutation")
parser.add_argument("--draws", type=int, default=1000)
arguments = parser.parse_args()

if arguments.maf is None:
    arguments.maf, arguments.patients = "simulated.maf", 200
    tumours = gfa.IndianBuffet.dist(4, 0.6, 40, n=arguments.patients)
    patients, genes = gfa.draw_matrix(tumours, random_seed=1).nonzero()
    rows = {"Hugo_Symbol": [f"SIM{i}" for i in genes], "Tumor_Sample_Barcode": patients}
    pd.DataFrame(rows).to_csv(arguments.maf, sep="\t", index=False)

data = gfa.read(arguments.maf, format="maf", feature="gene", n=arguments.patients)
print(data)
posterior = gfa.fit(data, draws=arguments.draws, random_seed=1)
for title, times in [("Newly mutated genes", 1), ("Of those, in two or more patients", 2)]:
    print(title, az.summary(posterior.predict_new([100, 1000], at_least=times)), sep="\n")
gfa.plot_accumulation(posterior, 1000).savefig("tumours.png", dpi=150)
