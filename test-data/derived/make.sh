#!/usr/bin/env bash
# Remakes this folder: inputs for the wrapper tests, which one tool makes for the next.
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
genome=../arabidopsis.fa.gz

gff-culler ../arabidopsis-100kb.fa ../arabidopsis-100kb.gff3 -o culled.gff3
gff-culler $genome ../arabidopsis.gff3.gz -o "$scratch/genes.gff3"
bssm-train $genome "$scratch/genes.gff3" --classes 2 -o bssm.pasif
imm-train $genome "$scratch/genes.gff3" -o imm.pasif
decoy-make ../arabidopsis-100kb.fa culled.gff3 -o decoys.gff3
featurize ../arabidopsis-100kb.fa culled.gff3 --decoys decoys.gff3 \
    --part bssm.pasif --part imm.pasif -o features.tsv
graph-fit $genome "$scratch/genes.gff3" --part bssm.pasif --part imm.pasif -o "$scratch/graph.pasif"
model-pack bssm.pasif imm.pasif "$scratch/graph.pasif" -o classic.pasif

genome-split ../arabidopsis-100kb.fa --pieces 2 -o "$scratch/ranges"
for piece in 1 2; do
    isoform-search ../arabidopsis-100kb.fa --species arabidopsis --preset sensitive \
        --ranges "$scratch/ranges/piece0000$piece.bed" -o piece$piece.gff3
done

gthxml-culler ../fly-est400.xml.gz --genome ../fly-genome.fa.gz -o "$scratch/fly.gff3"
awk -v OFS='\t' '$3 == "gene" && $5 - $4 < 1000 { print $1, $4 - 51, $5 + 50 }' "$scratch/fly.gff3" |
    sed -n 1,5p >fly-loci.bed
gzip -n <"$scratch/fly.gff3" >fly-genes.gff3.gz

msa-featurize ../zymoseptoria.maf.gz --reference Ztritici_IPO323 --annotation ../zymoseptoria.gff3.gz \
    --genomes Spasserinii_P63 -o windows.tsv
svm-train windows.tsv -o svm.pasif
