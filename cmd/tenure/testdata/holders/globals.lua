-- HOLDER: globals
-- So many globals that no one of them matters.
for i = 1, 20000 do
  _G["result" .. i] = ("g"):rep(500) .. i -- LEAK
end
