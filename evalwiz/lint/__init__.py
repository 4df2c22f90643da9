"""Rules about cases, shared by `add`, its preview and `lint`. All of them are pure."""
