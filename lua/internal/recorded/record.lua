-- Records the reference's answers to random calls. With Lua 5.4.8, in lua/internal:
--   TZ=America/New_York lua recorded/record.lua [CASES]
local cases, random = tonumber(arg[1] or 400), math.random
math.randomseed(1)
local function pick(list) return list[random(#list)] end
local function join(list, most)
  local text = ""
  for _ = 1, random(0, most) do text = text .. pick(list) end
  return text
end
local function words(text)
  local list = {}
  for word in text:gmatch "[^|]+" do list[#list + 1] = word end
  return list
end
local function show(value)
  if value ~= value then return "nan" end
  return math.type(value) == "float" and ("%a"):format(value) or tostring(value)
end
local function answer(f, ...)
  local results = table.pack(pcall(f, ...))
  if not results[1] then return results[2]:match "bad argument.-%((.*)%)$" or results[2]:gsub("^[^ ]*:%d+: ", "") end
  for i = 2, results.n do results[i] = show(results[i]) end
  return table.concat(results, ",", 2)
end
local function record(path, f, arguments)
  local file <close> = assert(io.open(path:gsub("/", "/testdata/") .. ".txt", "w"))
  for _ = 1, cases do
    local fields = { arguments() }
    fields[#fields + 1] = answer(f, table.unpack(fields))
    for i, field in ipairs(fields) do
      fields[i] = show(field):gsub('[%c"\\\128-\255]', function(c) return ("\\x%02x"):format(c:byte()) end)
    end
    file:write(table.concat(fields, "\t"), "\n")
  end
end
local function integer() return pick { 0, -1, math.mininteger, random(-300, 300), random(0) >> random(0, 63), -(random(0) >> random(63)) } end
local function float()
  local edge = pick { 0.0, -0.0, 1 / 0, -1 / 0, 1.0, -1.0, 5e-324, 1e14, 1e15, 2 ^ 63, -2 ^ 63 }
  return pick { edge, random(-400, 400) / 8, random(), random() * 1000, (random() - 0.5) * 10.0 ^ random(-20, 20), random() * 2.0 ^ random(-1070, 1023) }
end

local numerals = words "0|1|9|17|00|.|.|e|e-|p|0x|0X|-|+| |f|_|inf|9223372036854775807|9223372036854775808|\n"
record("number/parse", tonumber, function() return pick { "", "0x", "1" } .. join(numerals, 4) end)
record("number/base", tonumber, function() return join(numerals, 2), random(2, 36) end)
record("number/exact", function(i, n, a, b)
  return tostring(a), i // (n | 1), i % (n | 1), i << n, i < a, i <= a, a < i, a <= i, math.tointeger(a) ~= nil, a % b, math.fmod(a, b)
end, function()
  local i = integer()
  return i, integer(), pick { i + 0.0, float(), float() }, float()
end)
local extra = { pow = function(a, b) return a ^ b end, log2 = function(a) return math.log(a, 2) end, log10 = function(a) return math.log(a, 10) end }
record("number/functions", function(name, a, b) return (extra[name] or math[name])(a, (name == "pow" or name == "atan") and b or nil) end,
  function() return pick(words "pow|exp|log|log2|log10|sin|cos|tan|asin|acos|atan"), float(), float() end)

local items = words "a|a|b|.|.|%a|%d|%S|%p|[ab]|[^a]|[ -a]|*|*|+|-|?|(|)|(.-)|(a*)|(%w+)|()|%1|%b()|%f[%w]|^|$|%|[|]|%%"
local letters = words "a|a|a|b|b|1| |(|)|-|]|\0|\200"
record("pattern/find", string.find, function() return join(letters, 12), join(items, 5) end)
record("pattern/gmatch", function(subject, pattern)
  local text = ""
  for first in subject:gmatch(pattern) do text = text .. first .. ";" end
  return text
end, function() return join(letters, 12), join(items, 3) end)

local function spec(verbs)
  return "%" .. join(words "-|+| |#|0", 2) .. pick { "", "", random(30) } .. pick { "", ".", "." .. random(0, 20), "." .. random(0, 110) } .. pick(words(verbs))
end
record("cformat/integer", string.format, function() return pick { "%q", "%d", "%-3c", spec "d|i|u|o|x|X|y", spec "d|x|o|c" }, integer() end)
record("cformat/float", string.format, function() return pick { "%q", spec "f", spec "g", spec "a|A|e|E|G|F" }, float() end)
record("cformat/string", string.format, function() return pick { "%q", "%5s", "%-6.2s", spec "s" }, join(words 'a|1|\n|\r|"|\\|\127|\200', 8) end)

local options = words "b|B|h|i3|I5|i|j|J|i9|I16|f|d|<|>|=|!|!4|!3|x|X|Xi8| |c3|s1|s|z|i17|c|y"
local function value(format, n, text)
  local values = {}
  for option in format:gsub("X.", ""):gmatch "[bBhiIjJfdcsz]" do values[#values + 1] = option:find "[csz]" and text or n end
  return string.pack(format, table.unpack(values))
end
record("pack/pack", value, function() return join(options, 4), integer(), join(letters, 4) end)
record("pack/size", string.packsize, function() return join(options, 5) end)
record("pack/unpack", string.unpack, function() return join(options, 3):gsub("[fd]", "h"), join(words "\0\0\0\0|\255\255\255\255|\1|a", 12) end)

local verbs = words "%a|%A|%b|%B|%c|%C|%d|%D|%e|%F|%g|%G|%h|%H|%I|%j|%m|%M|%n|%p|%r|%R|%S|%t|%T|%u|%U|%V|%w|%W|%x|%X|%y|%Y|%z|%Z|%%|%Ey|%Od|%Ea|%|1"
record("calendar/date", os.date, function() return pick { "", "!" } .. join(verbs, 4), pick { random(0, 1 << 31), random(-1 << 37, 1 << 37) } end)
record("calendar/time", function(year, month, day, hour, daylight)
  local t = { year = year, month = month, day = day, hour = hour, isdst = ({ false, true })[daylight] }
  return os.time(t), t.year, t.month, t.day, t.hour, t.yday, t.wday, t.isdst
end, function() return random(1980, 2030), random(-20, 20), random(-50, 50), pick { -5, 0, 3, 12, 30 }, random(0, 2) end)

record("utf8x/encode", utf8.char, function() return random(0) >> random(33, 63) end)
local bytes = words "a|\x80|\xbf|\xa0|\xc0|\xc2|\xe0|\xed\xa0\x80|\xf4\x90\x80\x80|\u{20ac}|\u{7fffffff}|\xfe|\xf8\x80"
record("utf8x/count", function(text, lax) return utf8.len(text, 1, -1, lax) end, function() return join(bytes, 3), random(2) == 1 end)
record("stream/numeral", function(text)
  local file <close> = io.tmpfile()
  file:write(text):seek "set"
  return file:read "n" ~= nil, file:read "a"
end, function() return join(numerals, 5) .. pick { "", "", "", "", "", ("1"):rep(random(195, 201)) } end)
record("random/sequence", function(first, second, low, high)
  local next = random(0)
  math.randomseed(first, second)
  local a, b, c = random(0), random(low, high), random() * 2 ^ 53 // 1 | 0
  math.randomseed(next)
  return a, b, c
end, function()
  local a, b = integer(), integer()
  return integer(), integer(), math.min(a, b), math.max(a, b)
end)
