-- Fennel's compiler compiles its own sources.
local root = os.getenv "PROGRAMS" .. "/Fennel/"
local fennel = dofile(root .. "bootstrap/fennel.lua")
for _, name in ipairs {"binary", "compiler", "friend", "parser", "repl", "specials", "utils", "view"} do
  local file = assert(io.open(root .. "src/fennel/" .. name .. ".fnl"))
  local code = fennel.compileString(file:read "a", {filename = name, allowedGlobals = false})
  print(name, select(2, code:gsub("\n", "\n"))) -- its text depends on the order of keys
end
