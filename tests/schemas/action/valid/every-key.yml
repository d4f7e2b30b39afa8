name: Every key
on:
  push:
    paths: ["Props/**/*.{obj,glb}", "!Props/Drafts/**"]
    kinds: [added, changed, deleted]
    outputs-of: [export]
    branches: [main, release/*]
runs-on: team
needs:
  read: [Props/**]
  write: [Props/**/*.lod*.*, Reports/**]
  tools: [python3]
  secrets: [API_KEY]
  network: false
env: {QUALITY: 3, DRY: true, EMPTY: ""}
timeout-minutes: 5
steps:
  - uses: lod-chain
    each: changed
    with: {cap: 4000, floor: 100, levels: 3, budget: 0.1, looks: 0.90, surface: 0, force: true}
  - name: Report
    run: |
      mkdir -p Reports
      ls Props > Reports/props.txt
    env:
      QUALITY: high
    timeout-minutes: 0.5
save:
  message: "Props: {count}"
