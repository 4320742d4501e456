-- LibDeflate compresses two books, a page and a table, and restores them.
local root = os.getenv "PROGRAMS" .. "/LibDeflate/"
arg = nil -- or it acts as a command
local deflate = dofile(root .. "LibDeflate.lua")
for _, name in ipairs {"alice29.txt", "html", "kppkn.gtb", "lcet10.txt"} do
  local file = assert(io.open(root .. "tests/data/3rdparty/" .. name, "rb"))
  local text = file:read "a"
  local packed = deflate:CompressZlib(text)
  assert(deflate:DecompressZlib(packed) == text)
  print(name, #packed, deflate:Adler32(packed))
end
