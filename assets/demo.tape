# The README's recording. Run assets/record.sh, which builds reentry first.
Output assets/demo.gif
Set Shell bash
Set FontFamily "DejaVu Sans Mono"
Set FontSize 16
Set Width 1000
Set Height 600
Set Padding 12
Set Framerate 20
Set Theme { "background": "#1c1c1c", "foreground": "#e4e4e4" }

# The replay in motion: a run parks, the cursor goes back to the top, and the memo answers.
Hide
Type "reentry --theme dark --language js replay"
Enter
Wait+Screen /How often does each line run/
Type "c"
Wait+Screen /The answer/
Sleep 2s
Space
Wait+Screen /Run 0 misses/
Sleep 2s
Show
Sleep 1s
Space
Sleep 2.5s
Space
Sleep 4s
Space
Sleep 3s
Space
Sleep 4s

# The same workflow, collected.
Hide
Type "q"
Sleep 1s
Type "clear; reentry --theme dark gc"
Enter
Wait+Screen /What happens to the parked runs/
Sleep 1s
Show
Sleep 3s
Type "b"
Sleep 5s

# Every crash of a workflow with two bugs.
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
