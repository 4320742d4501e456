-- A greedy tenant, in several ways.
local ways = {}

function ways.tables()
  local sessions = {}
  for id = 1, math.huge do
    sessions[id] = {id = id, token = ("x"):rep(200) .. id}
  end
end

function ways.text()
  local log = "x"
  while true do log = log .. log end
end

function ways.once() return ("x"):rep(1 << 30) end

return function(request) return ways[request.how]() end
