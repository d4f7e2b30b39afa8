# Textures/stone.png gets a copy beside it, stone.small.png, of at most 1024 pixels each way.
name: Small textures
on:
  push:
    paths: ["Textures/**/*.{png,jpg,jpeg}", "!**/*.small.*"]
    kinds: [added, changed, deleted]
runs-on: maker
needs:
  read: [Textures/**]
  write: [Textures/**/*.small.*]
  tools: [convert]
  network: false
env:
  SIDE: 1024
steps:
  - name: Shrink
    each: changed
    # The files are redirected, since ImageMagick reads `%d` or `[0]` in a name as an order.
    # A PNG's time stamp is left out, so that the same picture makes no new save.
    run: |
      type=${FILE##*.}
      small=${FILE%.*}.small.$type
      if [ "$FILE_KIND" = deleted ]; then
        rm -f "$small"
      else
        convert "$type:-" -resize "${SIDE}x${SIDE}>" -strip -define png:exclude-chunks=date,time "$type:-" \
          <"$FILE" >"$small"
      fi
save:
  message: "Shrink {count} textures"
