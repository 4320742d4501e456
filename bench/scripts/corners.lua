-- Loops that each do one thing, chosen where Tenure is at its weakest. The argument names one.
local loops = {}

function loops.load()
  for i = 1, 50000 do load("return " .. i)() end
end

function loops.errors()
  local function fail(t) return t.x.y end
  for _ = 1, 200000 do pcall(fail, loops) end
end

function loops.close()
  local resource = setmetatable({}, {__close = function() end})
  for _ = 1, 3000000 do local _ <close> = resource end
end

function loops.sparse()
  for _ = 1, 20 do
    local t = {}
    for i = 1, 200000 do t[i * 7919] = i end
  end
end

function loops.append()
  for _ = 1, 60 do
    local s = ""
    for _ = 1, 5000 do s = s .. "0123456789" end
  end
end

function loops.math()
  local sum = 0
  for i = 1, 2000000 do sum = sum + math.sin(i) + math.log(i) + i ^ 0.3 end
end

function loops.gsub()
  for _ = 1, 1000000 do ("a<b>c"):gsub("[<>]", "_") end
end

function loops.sort()
  math.randomseed(1)
  local t = {}
  for i = 1, 300000 do t[i] = math.random(1 << 30) end
  table.sort(t, function(a, b) return a > b end)
end

function loops.finalizers()
  local meta = {__gc = function() end}
  for _ = 1, 2000000 do setmetatable({}, meta) end
end

loops[arg[1]]()
