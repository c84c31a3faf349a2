packages:
  - packages/*
  # Tools with dependencies of their own, which `npm start` and an install from git do without.
  - api
  - test/engines
  - test/packaging
onlyBuiltDependencies:
  - esbuild
# Its binary comes as an optional dependency.
ignoredBuiltDependencies:
  - msgpackr-extract
