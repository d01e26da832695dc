# -- How many pods to run.
replicaCount: 1

image:
  # -- Where the image is.
  repository: example.com/web
  # -- The chart's version, if it is empty.
  tag: ''

# -- Annotations for each pod.
podAnnotations: {}

# -- Set it to null on a cluster that picks the group itself.
podSecurityContext:
  fsGroup: 2000
