-- tinyyaml reads its example, many times over.
local root = os.getenv "PROGRAMS" .. "/lua-tinyyaml/"
local yaml = dofile(root .. "tinyyaml.lua")
local file = assert(io.open(root .. "spec/example.yaml"))
local text, keys = file:read "a", 0
for _ = 1, 500 do
  for _ in pairs(yaml.parse(text)) do keys = keys + 1 end
end
print(keys)
