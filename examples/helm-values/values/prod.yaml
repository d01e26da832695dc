replicaCount: 3
resources:
  limits:
    cpu: null # No CPU limit, whatever the chart and the layers below say.
