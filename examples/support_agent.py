"""A support agent that knows each customer from one ticket to the next, and only what is still so.

`prompt_for` gives the messages for any chat model, so this program needs none. It prints:

ana: Lisbon, Refunds take five working days.
bo: Oslo, Refunds take five working days.
"""

from typing import Any

from stillso import Memory

SYSTEM = "You are the support agent of a bicycle shop."


def prompt_for(customer: Memory, ticket: str, text: str) -> list[Any]:
    """Records a customer's message, and gives the prompt for the reply. Append that reply in the same way."""
    customer.append(ticket, [{"role": "user", "content": text}])
    return customer.context(session=ticket, system=SYSTEM, budget=1000)["messages"]


def main() -> None:
    with Memory(store=":memory:") as memory:
        memory.ingest("refunds.md", "Refunds take five working days.", shared=True)
        ana, bo = memory.scoped(user="ana"), memory.scoped(user="bo")
        prompt_for(ana, "ticket-1", "I live in Berlin.")
        prompt_for(bo, "ticket-2", "I live in Oslo.")
        prompt_for(ana, "ticket-3", "I moved to Lisbon.")

        for name, customer in [("ana", ana), ("bo", bo)]:
            prompt = str(prompt_for(customer, "ticket-4", "How long do refunds take?"))
            known = ["Berlin", "Lisbon", "Oslo", "Refunds take five working days."]
            print(f"{name}:", ", ".join(text for text in known if text in prompt))


if __name__ == "__main__":
    main()
