# conda env create && conda activate interlign
name: interlign
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - cxx-compiler
  - cmake
  - ninja
  - eigen>=3.4
  - numpy>=2.0.1
  - scipy>=1.15
  # From conda, so that it picks a Python for which they are built.
  - orjson>=3.9
  - pystemmer>=2.2
  - pip
  - pip:
      - .[test]
