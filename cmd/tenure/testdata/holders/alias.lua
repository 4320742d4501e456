-- HOLDER: server.queues.outgoing
-- A parameter is a shorter way to the queue, but not the name that keeps it.
server = {queues = {outgoing = {}}}
local function push(t, i)
  table.insert(t, ("q"):rep(500) .. i) -- LEAK
end
for i = 1, 20000 do push(server.queues.outgoing, i) end
