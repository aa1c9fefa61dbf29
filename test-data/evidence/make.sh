#!/usr/bin/env bash
# Remakes this folder. It needs gffread, hisat2, minimap2, samtools and stringtie.
set -euo pipefail
cd "$(dirname "$0")"
here=$PWD
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cp ../arabidopsis-100kb.fa "$scratch/genome.fa"
cd "$scratch"

gffread -r Chr1:1-15000 -R -C -g genome.fa -w transcripts.fa "$here/../arabidopsis-100kb.gff3"
awk '/^>/ { if (NR > 1) print ""; next } { printf "%s", toupper($0) } END { print "" }' \
    transcripts.fa >forward.txt
rev forward.txt | tr ACGT TGCA | cat forward.txt - >both.txt
# Short reads tile both strands of each transcript, and long ones lack 0, 5 or 10 bases at each end.
awk '{ for (at = 1; at + 99 <= length; at += 70) print ">s" ++n "\n" substr($0, at, 100) }' \
    both.txt >short.fa
awk '{ for (cut = 0; cut <= 10; cut += 5) print ">l" ++n "\n" substr($0, cut + 1, length - 2 * cut) }' \
    both.txt >long.fa

sorted() { grep -v '^@PG' | samtools sort --no-PG -o "$1"; }
hisat2-build -q genome.fa index >/dev/null
hisat2 --quiet -f -x index -U short.fa | sorted hisat2.bam
minimap2 -v 1 -ax splice:hq genome.fa long.fa | sorted minimap2.bam
stringtie -L -o stringtie.gtf minimap2.bam
cp hisat2.bam minimap2.bam stringtie.gtf "$here"
