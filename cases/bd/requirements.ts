export const requirements = {
  "PLG-Q-4": "Each pinned bd takes every argv that the plugin sends, and gives every reply and refusal that it reads.",
  "BD-TEXT-1": "Each bd command and flag that the plugin's text mentions exists, unless the text asks for a newer bd.",
};
