-- Loops that each do one thing, chosen where Tenure is at its weakest. The first argument names one, and
-- the second multiplies its size.
local loops = {}
local size = tonumber(arg[2] or 1)

local function sized(n) return math.floor(n * size) end

function loops.load()
  for i = 1, sized(200000) do load("return " .. i)() end
end

function loops.loadfunction()
  for i = 1, sized(40000) do
    load("local a, b = ... local t = {n = " .. i .. "} if a > b then t.x = a .. 'x' else t.x = b end return t")(1, 2)
  end
end

function loops.errors()
  local function fail(t) return t.x.y end
  for _ = 1, sized(500000) do pcall(fail, loops) end
end

function loops.raise()
  local function fail(n) error(n % 2 == 0 and "even" or loops) end
  for i = 1, sized(1000000) do pcall(fail, i) end
end

function loops.arguments()
  local function fail(t) return string.rep(t) end
  for _ = 1, sized(400000) do pcall(fail, loops) end
end

-- The function grows with the size, and the number of errors does not.
function loops.longerrors()
  local fail = load("local x = ... if x then " .. ("y = y + 1\n"):rep(sized(10000)) .. " end return x.a")
  for _ = 1, 400000 do pcall(fail) end
end

function loops.queue()
  local n, q = sized(100000), {}
  for i = 1, n do
    q[i] = i
    if i > n // 4 then q[i - n // 4] = nil end
    assert(next(q))
  end
end

function loops.collect()
  for i = 1, sized(20000) do
    local _ = {i}
    collectgarbage()
  end
end

function loops.close()
  local resource = setmetatable({}, {__close = function() end})
  for _ = 1, sized(5000000) do local _ <close> = resource end
end

local function withLines(use)
  local name = os.tmpname()
  local file = assert(io.open(name, "wb"))
  file:write(("a line of a text file\n"):rep(5000)):close()
  use(name)
  os.remove(name)
end

local function seeking(turns, stride)
  withLines(function(name)
    local file <close> = assert(io.open(name, "rb"))
    for i = 1, sized(turns) do
      file:seek("set", i * stride % 100000)
      file:read(1)
    end
  end)
end

function loops.seek() seeking(400000, 7) end

function loops.farseek() seeking(200000, 37813) end

function loops.open()
  withLines(function(name)
    for _ = 1, sized(50000) do
      local file = assert(io.open(name))
      file:read()
      file:close()
    end
  end)
end

local function fib(n)
  if n < 2 then return n end
  return fib(n - 1) + fib(n - 2)
end

local function hooked(turns, mask, count)
  local events, t = 0, {}
  debug.sethook(function() events = events + 1 end, mask, count)
  for i = 1, sized(turns) do
    t[i % 1000 + 1] = {x = fib(4)}
  end
  debug.sethook()
  assert(events > 0)
end

function loops.counthook() hooked(400000, "", 1000) end

function loops.linehook() hooked(100000, "l") end

function loops.sparse()
  for _ = 1, 20 do
    local t = {}
    for i = 1, sized(200000) do t[i * 7919] = i end
  end
end

function loops.append()
  for _ = 1, sized(60) do
    local s = ""
    for _ = 1, 5000 do s = s .. "0123456789" end
  end
end

function loops.math()
  local sum = 0
  for i = 1, sized(2000000) do sum = sum + math.sin(i) + math.log(i) + i ^ 0.3 end
end

function loops.moremath()
  local sum = 0
  for i = 1, sized(1000000) do
    local x = i % 1000 / 1000
    sum = sum + math.cos(x) + math.tan(x) + math.exp(x) + math.atan(x, 2) + math.asin(x) + math.fmod(i, 2.5)
  end
end

function loops.gsub()
  for _ = 1, sized(1000000) do ("a<b>c"):gsub("[<>]", "_") end
end

function loops.longgsub()
  local text = ("the quick <brown> fox, 42 times "):rep(sized(20000))
  for _ = 1, 3 do
    text:gsub("%a+", string.upper):gsub("(%w+) (%w+)", "%2 %1"):gsub("[<>]", {["<"] = "&lt;", [">"] = "&gt;"})
  end
end

function loops.sort()
  math.randomseed(1)
  local t = {}
  for i = 1, sized(300000) do t[i] = math.random(1 << 30) end
  table.sort(t, function(a, b) return a > b end)
end

function loops.finalizers()
  local meta = {__gc = function() end}
  for _ = 1, sized(2000000) do setmetatable({}, meta) end
end

loops[arg[1]]()
