// The same agent on the Vercel AI SDK. As its quickstart does, it logs its tools' results.
import { appendFileSync, readFileSync } from "node:fs";
import { openai } from "@ai-sdk/openai";
import { generateText, stepCountIs, tool } from "ai";
import { z } from "zod";

const giving = (name, description, result) =>
  tool({
    description,
    inputSchema: z.object({ order: z.number() }),
    execute: async () => {
      if (process.env.BREAK === "dispatch") throw new Error(`no handler for ${name}`);
      appendFileSync("ran", `${name} `);
      return result;
    },
  });

const { text } = await generateText({
  model: openai("m"),
  system: readFileSync("instructions.txt", "utf8"),
  prompt: process.argv[2],
  tools: {
    lookup: giving("lookup", "Find an order.", "1 lamp, 40 EUR"),
    refund: giving("refund", "Pay an order back.", "Error: card expired"),
  },
  stopWhen: stepCountIs(process.env.BREAK === "steps" ? 1 : 10),
  onStepFinish: ({ toolResults }) => toolResults.length && console.log(toolResults),
});
console.log(text);
