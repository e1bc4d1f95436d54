// An agent's turn with hooks. Usage: go run agent.go PROMPT [COMMAND...]
//
// The commands stand in for a model, which asks to run each and then tries to stop.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

const goAhead, failed, deny, ask = 0, 1, 2, 3

type fields map[string]any

type toolInput struct {
	Command string `json:"command"`
}

type decision struct {
	Reason                      string
	UpdatedInput                *toolInput `json:"updated_input"`
	UpdatedResultText           *string    `json:"updated_result_text"`
	Context, Feedback, Messages []string
	Halt                        *string
	Notices                     []struct{ Message string }
}

var (
	shownNotices = map[string]bool{}
	answers      = bufio.NewScanner(os.Stdin)
)

// fire fires an event, passes on what is for the model and the user, and gives the exit code and the decision.
func fire(event string, payload fields) (int, decision) {
	payload["session_id"] = "example"
	payload["cwd"], _ = os.Getwd()
	input, _ := json.Marshal(payload)
	hookrun := exec.Command("hookrun", "fire", event, "--project", ".")
	hookrun.Stdin = bytes.NewReader(input)
	// A deny is an error to Output, so the exit code tells. It is -1 if hookrun did not start.
	output, _ := hookrun.Output()
	code := hookrun.ProcessState.ExitCode()
	var d decision
	if (code != goAhead && code != deny && code != ask) || json.Unmarshal(output, &d) != nil {
		fmt.Println("user: hookrun failed on", event)
		return failed, decision{Reason: "the hooks could not run"}
	}
	for _, text := range append(d.Context, d.Feedback...) {
		fmt.Println("model:", text)
	}
	for _, text := range d.Messages {
		fmt.Println("user:", text)
	}
	for _, notice := range d.Notices {
		if !shownNotices[notice.Message] {
			shownNotices[notice.Message] = true
			fmt.Println("user:", notice.Message)
		}
	}
	if d.Halt != nil {
		fmt.Println("user: halted:", *d.Halt)
		os.Exit(0)
	}
	return code, d
}

func or(text, fallback string) string {
	if text == "" {
		return fallback
	}
	return text
}

func userAgrees(reason string) bool {
	fmt.Println("user: allow it?", reason)
	return answers.Scan() && answers.Text() == "y"
}

func runTool(command string) {
	input := toolInput{command}
	code, d := fire("PreToolUse", fields{"tool_name": "Bash", "tool_input": input})
	// Only 0 lets a call through, or the user's yes after a 3.
	if code != goAhead && !(code == ask && userAgrees(or(d.Reason, command))) {
		fmt.Println("model: denied:", or(d.Reason, "the user said no"))
		return
	}
	if d.UpdatedInput != nil {
		input = *d.UpdatedInput
	}
	output, err := exec.Command("sh", "-c", input.Command).Output()
	result, event, key := strings.TrimSpace(string(output)), "PostToolUse", "tool_response"
	if err != nil {
		event, key = "PostToolUseFailure", "error"
	}
	_, d = fire(event, fields{"tool_name": "Bash", "tool_input": input, key: result})
	if d.UpdatedResultText != nil {
		result = *d.UpdatedResultText
	}
	fmt.Println("model: result:", result)
}

func main() {
	if code, d := fire("UserPromptSubmit", fields{"prompt": os.Args[1]}); code != goAhead {
		fmt.Println("user: prompt refused:", d.Reason)
		return
	}
	for _, command := range os.Args[2:] {
		runTool(command)
	}
	// On Stop only 2 means keep working. The limit is for a hook that never relents.
	for attempt := 0; attempt < 5; attempt++ {
		code, d := fire("Stop", fields{"stop_hook_active": attempt > 0})
		if code != deny {
			break
		}
		fmt.Println("model: keep working:", d.Reason)
	}
	fmt.Println("user: done")
}
