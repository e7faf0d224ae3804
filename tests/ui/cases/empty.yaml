pipeline: {processors: []}
