-- What a person does in Neovim, with the keys that the manual gives. What they see is written to seen.json.
local seen = {}

local function wait_for(what, condition)
  assert(vim.wait(15000, condition, 10), "Waited in vain for " .. what)
end

local function press(keys)
  vim.api.nvim_feedkeys(vim.api.nvim_replace_termcodes(keys, true, false, true), "xt", false)
end

local function errors(buffer, count)
  wait_for(count .. " errors", function() return #vim.diagnostic.get(buffer) == count end)
  return vim.tbl_map(function(each) return { each.lnum, each.col, each.message } end, vim.diagnostic.get(buffer))
end

local function session()
  vim.cmd("edit mine.bot")
  local mine = vim.api.nvim_get_current_buf()
  seen.opened = errors(mine, 1)
  press("3Gfhcwhealth<Esc>")
  errors(mine, 0)

  -- The answer arrives while Neovim is still in insert mode.
  vim.keymap.set("i", "<F5>", function()
    wait_for("completions", function() return vim.fn.pumvisible() == 1 end)
    seen.completions = vim.tbl_map(function(item) return item.word end, vim.fn.complete_info().items)
  end)
  press("GoELSE DO Go<C-x><C-o><F5><C-y><Esc>")
  seen.completed = vim.api.nvim_get_current_line()

  press("K")
  wait_for("help", function() return #vim.api.nvim_list_wins() == 2 end)
  seen.help = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.api.nvim_list_wins()[2]), 0, -1, false)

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
