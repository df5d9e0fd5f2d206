"""VCF, BCF, PLINK and VCF Zarr.

A format (``source``) cuts its file into pieces and decodes them in batches. Everything after that
is shared: ``selection`` picks the features, ``counters`` counts them, ``tally`` sums the counts,
``schedule`` spreads the pieces over cores, and ``spectra`` writes the result.
"""
