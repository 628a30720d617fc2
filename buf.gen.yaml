version: v2
clean: true
inputs:
  - directory: src/proto
plugins:
  - local: protoc-gen-es
    out: src/proto/gen
    opt: [target=ts, import_extension=ts]
