-- LuLPeg, which is LPeg in Lua, parses JSON by a grammar.
local re = dofile(os.getenv "PROGRAMS" .. "/LuLPeg/lulpeg.lua").re
local grammar = re.compile [[
  value  <- %s* (object / array / string) %s*
  object <- {| "{" pair ("," pair)* "}" |}
  pair   <- %s* string %s* ":" value
  array  <- {| "[" value ("," value)* "]" |}
  string <- '"' {("\" . / [^"])*} '"'
]]
local file = assert(io.open "/usr/share/iso-codes/json/iso_639-3.json")
for _, row in ipairs(grammar:match(file:read "a")[2]) do print((table.unpack or unpack)(row)) end
