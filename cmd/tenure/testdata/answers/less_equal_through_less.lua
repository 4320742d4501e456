-- Without __le, a <= b is not (b < a), and the handler may yield.
local meta = {__lt = function(a, b) return coroutine.yield(type(a), type(b)) end}
local a = setmetatable({}, meta)
local co = coroutine.wrap(function() return a <= 1, a >= 2.5, not (a <= a) end)
print(co())
print(co(true))
print(co(nil))
print(co(0))
print(select(2, pcall(function() return {} <= 1 end)):match(": (.*)"))
print(math.pow(2, 3), math.ldexp(1, 4), math.log10(1000), math.cosh(0), math.sinh(0), math.tanh(0), math.atan2(0, 1), math.frexp(8))
