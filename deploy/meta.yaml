# Build from the checkout with: conda build -c conda-forge -c bioconda deploy
{% set code = load_file_regex(load_file="pasif_micro/__init__.py", regex_pattern='__version__ = "(.+)"') %}
{% set project = load_file_data("pyproject.toml").get("project", {}) %}

package:
  name: pasif-micro
  version: {{ code.group(1) if code else "0" }}

source:
  path: ..

build:
  number: 0
  noarch: python
  script: "{{ PYTHON }} -m pip install . --no-deps --no-build-isolation"
  entry_points:
    {% for name, function in project.get("scripts", {}).items() %}
    - {{ name }} = {{ function }}
    {% endfor %}

requirements:
  host:
    - python >=3.14
    - pip
    - setuptools >=77
  # PyTorch is left out: only net-train and model-train need it, and their wrappers ask for it.
  run:
    - python >=3.14
    {% for requirement in project.get("dependencies", []) %}
    - {{ requirement | lower | replace(">=", " >=") }}
    {% endfor %}

test:
  source_files:
    - test-data/arabidopsis-100kb.fa
  commands:
    - isoform-search test-data/arabidopsis-100kb.fa --species arabidopsis -o genes.gff3
    - grep -q tag=primary genes.gff3

about:
  license: MIT
  license_file: LICENSE
  summary: {{ project.get("description") }}
