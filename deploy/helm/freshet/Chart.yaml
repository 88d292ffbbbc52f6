apiVersion: v2
name: freshet
description: Search for PostgreSQL data that is never stale
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.27.0-0"
