# The README's recording. Run assets/record.sh, which builds reentry first.
Output assets/demo.gif
Set Shell bash
Set FontFamily "DejaVu Sans Mono"
Set FontSize 16
Set Width 1000
Set Height 600
Set Padding 12
Set Framerate 12
Set Theme { "background": "#1c1c1c", "foreground": "#e4e4e4" }

Hide
Type "reentry --theme dark replay"
Enter
Wait+Screen /Predict/
Show
Sleep 4s
Type "2"
Sleep 3s

# The variables vanish, and fill again from the memo.
Hide
Space 3
Wait+Screen /A hit/
Sleep 1s
Show
Sleep 3s
Right@500ms 9
Sleep 2s

# The same workflow, collected.
Hide
Escape
Sleep 300ms
Down 3
Enter
Wait+Screen /garbage/
Space 3
Wait+Screen /Now in Go/
Sleep 1s
Show
Sleep 3s
Type "2"
Sleep 3s
Space
Sleep 5s

# Every crash of a workflow with two faults.
Hide
Type "q"
Sleep 1s
Type "cd lessons/course/crashes/exercises/lost/starter && reentry --theme dark play parcel.js"
Enter
Wait+Screen /waiting/
Type "V"
Wait+Screen /schedules/
Show
Wait+Screen /findings\./
Sleep 6s
