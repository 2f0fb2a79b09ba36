version: 1
arch: sm_90
options:
  notes: true
  launch: times.json
cuda-flags: [-DUNUSED]
ignore:
  - {kind: fp64, path: "*.cu", kernel: ^damp}
