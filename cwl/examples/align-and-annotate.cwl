cwlVersion: v1.2
class: Workflow
label: Align RNA-seq reads, and annotate a genome with them
doc: An example to copy. It aligns one library with HISAT2, sorts it with samtools, and gives the
  BAM file to the annotation workflow. Both programs must be on PATH.
requirements:
  MultipleInputFeatureRequirement: {}
  SubworkflowFeatureRequirement: {}
inputs:
  genome: {type: File, label: "Genome, as FASTA that is not compressed"}
  reads: {type: File, label: "First mates, as gzipped FASTQ"}
  mates: {type: File, label: "Second mates, as gzipped FASTQ"}
  pieces: {type: int, label: Number of pieces, default: 10}
  threads: {type: int, label: Cores to ask the engine for, default: 1}
outputs:
  alignments: {type: File, outputSource: sort/bam}
  genes: {type: File, outputSource: annotate/genes}
  proteins: {type: "File?", outputSource: annotate/proteins}
  report: {type: File, outputSource: annotate/report}
steps:
  index:
    in: {genome: genome, threads: threads}
    out: [index]
    run:
      class: CommandLineTool
      hints:
        ResourceRequirement: {coresMin: $(inputs.threads), ramMin: 8192}
      inputs: {genome: File, threads: int}
      baseCommand: hisat2-build
      arguments: [--quiet, --threads, $(runtime.cores), $(inputs.genome.path), genome]
      outputs:
        index: {type: Directory, outputBinding: {glob: .}}
  align:
    in: {index: index/index, reads: reads, mates: mates, threads: threads}
    out: [sam]
    run:
      class: CommandLineTool
      hints:
        ResourceRequirement: {coresMin: $(inputs.threads), ramMin: 8192}
      requirements:
        # hisat2 passes file names through a shell, so it gets names of our own.
        InitialWorkDirRequirement:
          listing:
            - {entryname: index, entry: $(inputs.index)}
            - {entryname: reads.fq.gz, entry: $(inputs.reads)}
            - {entryname: mates.fq.gz, entry: $(inputs.mates)}
      inputs: {index: Directory, reads: File, mates: File, threads: int}
      baseCommand: hisat2
      arguments: [-p, $(runtime.cores), -x, index/genome, "-1", reads.fq.gz, "-2", mates.fq.gz]
      stdout: reads.sam
      outputs: {sam: stdout}
  sort:
    in: {sam: align/sam}
    out: [bam]
    run:
      class: CommandLineTool
      inputs: {sam: File}
      baseCommand: [samtools, sort]
      arguments: [-o, reads.bam, $(inputs.sam.path)]
      outputs:
        bam: {type: File, outputBinding: {glob: reads.bam}}
  annotate:
    run: ../workflows/annotate-genome.cwl
    in:
      genome: genome
      evidence: {source: [sort/bam], linkMerge: merge_flattened}
      pieces: pieces
      threads: threads
    out: [genes, proteins, report]
