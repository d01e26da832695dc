# This chart is never installed. It pins the others, in a form that Renovate and Dependabot update.
apiVersion: v2
name: pinned-charts
version: 0.0.0
dependencies:
  - name: web
    version: 1.0.0
    repository: http://127.0.0.1:8879
