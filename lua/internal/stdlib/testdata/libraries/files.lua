local name = DIRECTORY .. "/module.lua"
do
  local f <close> = assert(io.open(name, "w+b"))
  assert(f:write("\xEF\xBB\xBF#!shell\r\n", "return ..., ", 12, ", debug.getinfo(1).currentline\n--", long"x":rep(40), "\n-- ", 2.0))
  same(f:seek("set", 3), 3)
  local line, word, rest = f:read("L", 6, "a")
  same(joined(line, word, #rest), "#!shell\r\n return 12046")
  same(f:seek("end", -2), 12062)
  same(f:read("n"), 2)
end
local lengths = {}
for line in io.lines(name) do lengths[#lengths + 1] = #line end
local isText = package.config:sub(1, 1) == "\\" -- so that the first line has no CR
same(table.concat(lengths, " "), (isText and 10 or 11) .. " 44 12002 4")
same(joined(dofile(name)), "nil 12 2")
same(assert(loadfile(name, "t"))(long"a"), long"a")

package.path = DIRECTORY .. "/absent/?.lua;" .. DIRECTORY .. "/?.lua"
same(joined(require"module"), "module " .. name)
package.cpath = name
fails("cannot load C modules", require, "native")
package.cpath = ""
fails("module 'ab.ab.", require, long"ab.")
same(joined(require"hosted.inner"), "hosted.inner hosted/inner/init.lua")

assert(io.open(name)) -- it is left to the collector
same(select(3, io.open(name .. ".absent")), 2)
same(io.type(io.stdout), "file")
assert(io.write(1, long"o"):flush())

do -- A seek shows what another handle has written.
  local name = DIRECTORY .. "/shared"
  local writer, reader = assert(io.open(name, "wb")), assert(io.open(name, "rb"))
  for _, text in ipairs {"abc", "xyz"} do
    writer:seek("set")
    writer:write(text):flush()
    same(joined(reader:seek("set", 1), reader:read(1), reader:seek("cur", -2), reader:read(1), reader:seek()),
      joined(1, text:sub(2, 2), 0, text:sub(1, 1), 1))
  end
  writer:close()
  reader:close()
end
