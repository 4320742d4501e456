-- LuaMinify parses Penlight's sources, and writes them again without their spaces and long names.
package.path = os.getenv "PROGRAMS" .. "/LuaMinify/?.lua;" .. package.path
local parse, minify = require "ParseLua".ParseLua, require "FormatMini"
for _ = 1, 3 do
  for _, name in ipairs {"pl.xml", "pl.tablex", "pl.stringx", "pl.lexer", "pl.pretty", "pl.data", "pl.Date", "pl.seq", "argparse"} do
    local file = assert(io.open(assert(package.searchpath(name, package.path))))
    local code = minify(select(2, assert(parse(file:read "a"))))
    print(name, select(2, code:gsub("%(", "("))) -- its names depend on the order of keys
  end
end
