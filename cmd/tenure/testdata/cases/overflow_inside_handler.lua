-- A stack overflow that is caught inside a message handler reads as a failure of the handler.
local function sink() return sink() + 1 end
print(xpcall(error, function() return (select(2, pcall(sink)):match("stack overflow")) end, "first"))
