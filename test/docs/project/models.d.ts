export declare const aiModel: import('ai').LanguageModel;
export declare const agentsModel: import('@openai/agents').Model;
export declare const chatModel: import('@langchain/core/language_models/chat_models').BaseChatModel;
