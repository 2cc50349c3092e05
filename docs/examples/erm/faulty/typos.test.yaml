scripts: typos.erm
tests:
  - name: a misspelt local stops the loading
    expect:
      error: {contains: bonsu, line: 5}
