-- What a person does in Neovim, with the keys that the manual gives. What they see is written to seen.json.
local seen = {}

local function wait_for(what, condition)
  assert(vim.wait(60000, condition, 10), "Waited in vain for " .. what)
end

local function press(keys)
  vim.api.nvim_feedkeys(vim.api.nvim_replace_termcodes(keys, true, false, true), "xt", false)
end

local function errors(buffer, count)
  wait_for(count .. " errors", function() return #vim.diagnostic.get(buffer) == count end)
  local function summary(each) return { each.lnum, each.col, each.message } end
  return vim.tbl_map(summary, vim.diagnostic.get(buffer))
end

local function session()
  vim.cmd("edit mine.bot")
  local mine = vim.api.nvim_get_current_buf()
  seen.opened = errors(mine, 1)
  press("3Gfhcwhealth<Esc>")
  errors(mine, 0)

  -- F5 waits in insert mode. Only one word fits, so Neovim types it.
  vim.keymap.set("i", "<F5>", function()
    wait_for("a completion", function() return vim.api.nvim_get_current_line() ~= "ELSE DO Go" end)
  end)
  press("GoELSE DO Go<C-x><C-o><F5><Esc>")
  seen.completed = vim.api.nvim_get_current_line()

  press("K")
  wait_for("help", function() return #vim.api.nvim_list_wins() == 2 end)
  seen.help = vim.fn.getbufline(vim.api.nvim_win_get_buf(vim.api.nvim_list_wins()[2]), 1, "$")

  press("gd")
  wait_for("the definition", function() return vim.api.nvim_get_current_buf() ~= mine end)
  seen.definition = { vim.fn.expand("%:t"), vim.fn.line("."), vim.fn.expand("<cword>") }

  press("cwLeave<Esc>")
  seen.renamed = errors(mine, 1)
end

local is_done, failure = pcall(session)
seen.failure = not is_done and failure or nil
vim.fn.writefile({ vim.json.encode(seen) }, "seen.json")
vim.cmd("quitall!")
