-- A tenant that never ends, in several ways.
local ways = {}

function ways.loop() while true do end end
function ways.pcall() while true do pcall(ways.loop) end end
function ways.pattern() return ("a"):rep(200):find(("a*"):rep(12) .. "b") end

return function(request) return ways[request.how]() end
