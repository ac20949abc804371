# Rebuilds the site and deploys it. Under Settings > Pages, set the source to GitHub Actions.
name: Publish

on:
  push:
    branches: [main, master]
  schedule:
    # Runs that are due on the hour are the likeliest to be late or dropped. In a public
    # repository, GitHub disables a schedule after 60 days without activity.
    - cron: "23 5 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: publish
  cancel-in-progress: false

jobs:
  # The only job that runs the project's code, and it can write nothing.
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.ref }} # the tip, which has the records of the run before
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install
        run: |
          sudo apt-get update
          sudo apt-get install -y libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
          python -m pip install -r requirements.txt
      - name: Build
        # With --public, an assignment is deployed as its handout until it has solutions = true,
        # and a marker's key never is.
        run: labpress build --public --out site --history history.jsonl
        # For a URL that holds ${DATA_TOKEN}:
        # env:
        #   DATA_TOKEN: ${{ secrets.DATA_TOKEN }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - name: Gather the records
        # A site of handouts alone has no history, and editions are kept only if asked for.
        run: |
          touch history.jsonl
          mkdir -p editions
      - uses: actions/upload-artifact@v7
        with:
          name: records
          path: |
            history.jsonl
            editions

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5

  records:
    needs: deploy
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.ref }}
      - uses: actions/download-artifact@v8
        with:
          name: records
      - name: Keep the history and the editions
        run: |
          if [ -s history.jsonl ]; then git add history.jsonl; fi
          if [ -d editions ]; then git add editions; fi
          if ! git diff --cached --quiet; then
            git config user.name "github-actions[bot]"
            git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
            git commit -m "Record what was published"
            git push
          fi
